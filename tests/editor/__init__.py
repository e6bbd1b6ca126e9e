"""Tests in real editors. A package, so that they share one browser and close it before other tests run."""
