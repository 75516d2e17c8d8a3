find_package(nlohmann_json REQUIRED)
margay_unit_test(nlohmann_json::nlohmann_json)
