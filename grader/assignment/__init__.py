"""From a YAML file to an Exercise that is ready to grade with."""
