"""The SVM solved exactly, at any size and scale. Start at problem.py."""
