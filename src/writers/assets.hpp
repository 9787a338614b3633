// The files of assets/, which the build embeds. The modules of a folder are joined into one script of its name.
#pragma once

#include <string_view>

namespace t2s::assets {

extern const std::string_view unpack_js;
extern const std::string_view run_packed_js;
extern const std::string_view common_js;
extern const std::string_view svg_js;
extern const std::string_view svg_css;
extern const std::string_view page_js;
extern const std::string_view page_css;
extern const std::string_view page_html;

}  // namespace t2s::assets
