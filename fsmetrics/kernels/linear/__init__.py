"""Logistic regression, the linear SVM and naive Bayes."""
