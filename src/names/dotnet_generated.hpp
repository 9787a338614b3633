// The types and methods that the compilers of C#, Visual Basic and F# generate, known by their identifiers.
#pragma once

#include <cstdint>
#include <string_view>

namespace t2s::names {

struct GeneratedName {
  enum class Kind : std::uint8_t {
    none,            // the author's own identifier
    state_machine,   // the type that holds the body of the async method or iterator `name`
    closure_class,   // the type that holds lambdas and the variables that they capture
    lambda,          // a lambda in the method `name`, which is empty if the compiler does not say
    local_function,  // the function `detail` in the method `name`
    file_local,      // the type `name`, which only the file `detail` can see
    fsharp_closure,  // a closure, task or inner function in the binding `name`
    helper,          // a method that stands for nothing in the source
    wrapper,         // a type that stands for nothing in the source
    renamed,         // something that is better called `name`
  };

  Kind kind = Kind::none;
  std::string_view name{};
  std::string_view detail{};
};

// The identifier has no generic arity or arguments. The result's `name` may itself be generated: the state machine of
// an async lambda is `<<Load>b__0>d`.
GeneratedName parse_generated_name(std::string_view identifier);

}  // namespace t2s::names
