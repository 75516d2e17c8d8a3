margay_layer(USES support)
find_package(nlohmann_json REQUIRED)
target_link_libraries(margay_report PRIVATE nlohmann_json::nlohmann_json)
