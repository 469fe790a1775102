"""Characters, annotated text and inflection. Imports nothing else of kywsd but its errors."""
