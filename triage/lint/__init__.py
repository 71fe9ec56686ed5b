"""Find the defects of a tree of docs, and make the patches that repair them."""
