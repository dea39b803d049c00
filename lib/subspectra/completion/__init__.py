"""Pairing unaligned views and filling in missing ones, in a space of codes that all share."""
