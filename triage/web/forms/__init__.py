"""What the pages' forms share: how they are answered, and the words for what is wrong with them."""
