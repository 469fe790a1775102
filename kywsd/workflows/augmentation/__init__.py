"""Training data from paraphrases (Toda, Murata and Ma)."""
