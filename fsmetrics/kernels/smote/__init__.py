"""SMOTE's rows for many subsets at once."""
