"""VRM Animation."""

EXTENSION = "VRMC_vrm_animation"
