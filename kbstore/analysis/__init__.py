"""The published measures, linkages, indices, detectors and studies. The default path loads none of them."""
