margay_layer(USES device)
find_package(nlohmann_json REQUIRED)
target_link_libraries(margay_trace PRIVATE nlohmann_json::nlohmann_json)
