"""The default without a grid."""
