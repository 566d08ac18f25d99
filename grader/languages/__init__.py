"""Programming languages. None knows a kind of exercise."""
