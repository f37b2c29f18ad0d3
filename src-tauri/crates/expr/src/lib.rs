//! Twig, expression language, property path and JSONPath.
