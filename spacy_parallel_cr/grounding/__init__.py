"""Find the concept of a whole string, such as a spreadsheet's cell."""
