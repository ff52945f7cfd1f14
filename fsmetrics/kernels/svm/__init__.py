"""The RBF support vector machine."""
