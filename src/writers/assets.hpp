// The files of assets/, which the build embeds.
#pragma once

#include <string_view>

namespace t2s::assets {

extern const std::string_view labels_js;
extern const std::string_view flame_graph_js;
extern const std::string_view flame_graph_css;
extern const std::string_view check_css;
extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view page_model_js;
extern const std::string_view page_js;

}  // namespace t2s::assets
