"""A term: the course file, the store of facts, and the grades that follow from them."""
