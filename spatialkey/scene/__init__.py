"""Physical puppetry: scenes, the actions that inputs trigger in them, and exact replay."""
