"""Planning ways round things: footsteps among props and other walkers, and a limb's detour."""
