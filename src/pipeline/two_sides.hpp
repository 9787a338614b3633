// What `diff` and `check` share: both put an old profile and a new one into one source, and write a page of it.
#pragma once

#include <string>
#include <vector>

#include "loader.hpp"

namespace t2s {

// Throws unless the weights of the two can be compared.
void require_same_metric(const Profile& before, const Profile& after);

// The threads of `before` come first. A function that was only renumbered by its compiler becomes one.
StackSource join_sides(StackSource before, StackSource after);

// The last part of a path, even if a separator follows it.
std::string name_without_folder(std::string path);

enum class WithDamage : bool { no, yes };
// The job's warnings so far, for an output that is passed on to others. They hold neither the folders of the inputs
// and of --symbols, nor what a message on damage quotes from an input.
std::vector<std::string> warnings_to_pass_on(const Job& job, WithDamage with_damage);

}  // namespace t2s
