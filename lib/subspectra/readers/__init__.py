"""Files and arrays in, datasets out. A format's library is imported only when it is needed."""
