"""From what an instructor has, a folder or a zip, to students and their submissions."""
