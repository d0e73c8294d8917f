// Strict mode: follows each thread's operator calls, and holds those that the card would get to its rules.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace foothill::bridge {

bool IsStrict();

// Throws or warns, if the call in progress breaks a rule. Every kernel does this before it changes anything.
// A call that reaches no kernel, such as a view, is never reported.
void ReportRestriction();

// If warnings are errors, this one is raised when the call returns to Python.
void WarnWithoutThrowing(const std::string& message);

// Reports an operator that is about to run on a CPU kernel, if the card would do the same.
void NoteCpuKernel(const c10::OperatorHandle& op);

}  // namespace foothill::bridge
