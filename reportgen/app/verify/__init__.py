"""`reportgen verify`: checks what a saved report claims."""
