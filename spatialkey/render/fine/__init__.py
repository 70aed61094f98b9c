"""The finer picture, for renders: real lights, shadows and materials, and no hurry."""
