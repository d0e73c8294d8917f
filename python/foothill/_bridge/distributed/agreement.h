// Gloo moves bytes, so ranks that disagree on a type would read each other's bits as their own. These calls
// compare first, and leave the tensors alone if they differ.
#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>

#include <optional>
#include <string>

#include "distributed/work.h"

namespace foothill::bridge {

enum class Counts { kMustMatch, kMayDiffer };

// As in "all_reduce of 4 float16".
std::string DescribeCall(const char* name, const TensorVector& tensors, Counts counts = Counts::kMustMatch);

// A collective. It throws on every rank unless all give the same description.
void RequireAgreement(c10d::Backend& gloo, const std::string& description);

// The message carries its type. Without a `source`, any rank may be the sender.
WorkPointer SendTyped(c10d::Backend& gloo, const TensorVector& tensors, int destination, int tag);
WorkPointer ReceiveTyped(c10d::Backend& gloo, const TensorVector& tensors, std::optional<int> source,
                         int tag);

}  // namespace foothill::bridge
