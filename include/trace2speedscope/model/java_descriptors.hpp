// Types as a class file writes them, in the spelling of Java's source (The Java Virtual Machine Specification, 4.3).
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// `([ILjava/lang/String;)V` gives `(int[], java.lang.String)`. A descriptor that was cut gives nothing.
std::string java_parameters(std::string_view descriptor);
// `java/util/Map$Entry` gives `java.util.Map$Entry`, and `[[B` gives `byte[][]`.
std::string java_class_name(std::string_view name);

}  // namespace t2s
