// The files of assets/, which the build embeds. The modules of a folder are joined into one script of its name.
#pragma once

#include <string>

namespace t2s::assets {

extern const std::string unpack_js;
extern const std::string run_packed_js;
extern const std::string common_js;
extern const std::string svg_js;
extern const std::string svg_css;
extern const std::string page_js;
extern const std::string page_css;
extern const std::string page_html;

}  // namespace t2s::assets
