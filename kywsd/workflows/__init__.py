"""Jobs built on a tagger: evaluation, explanation, active learning and the like."""
