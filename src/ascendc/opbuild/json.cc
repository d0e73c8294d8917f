#include "json.h"

#define BOOST_BIND_GLOBAL_PLACEHOLDERS  // Boost's own parser uses them.
#include <boost/property_tree/json_parser.hpp>

namespace foothill::tools {

Json ReadJson(const fs::path& path) {
  Json json;
  boost::property_tree::read_json(path.string(), json);
  return json;
}

}  // namespace foothill::tools
