#pragma once

#include <boost/property_tree/ptree.hpp>

#include "system.h"

namespace foothill::tools {

using Json = boost::property_tree::ptree;

// Its errors name the file and the line.
Json ReadJson(const fs::path& path);

}  // namespace foothill::tools
