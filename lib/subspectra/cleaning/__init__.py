"""From stored values to spectra that can be compared: calibration, bands, masks and gains."""
