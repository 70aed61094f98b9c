"""The panel's page for a show's mappings and cues."""
