"""The gesture that sliders and plot handles share."""


class Drag:
    """The gesture of one continuous movement. Results for its earlier positions are still worth showing."""
