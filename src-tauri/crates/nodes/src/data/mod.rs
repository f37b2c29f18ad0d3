pub mod data_extractor;
pub mod data_mapper;
