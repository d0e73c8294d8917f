#include "core/team.h"

#include <system_error>

#include "core/machine.h"
#include "core/thread.h"

namespace foothill {
namespace {

// Long enough to bridge the gap between an operator's loops, or between two operators.
constexpr std::chrono::microseconds kPatience(200);
constexpr std::chrono::microseconds kRest(400);

}  // namespace

Team::Team(int size) : size_(size), uses_every_core_(size >= UsableCpuCount(CgroupLimits())) {
  helpers_.reserve(size - 1);
}

Team::~Team() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Team::Hire(int helpers) {
  try {
    while (can_hire_ && std::ssize(helpers_) < helpers) {
      const bool spares_core = uses_every_core_ && std::ssize(helpers_) == size_ - 2;
      helpers_.push_back(StartThread("foothill-team", [this, spares_core] { Help(spares_core); }));
    }
  } catch (const std::system_error&) {
    can_hire_ = false;  // The process is at its limit, and the threads that exist do the work.
  }
}

void Team::Run(int workers, void (*work)(void*) noexcept, void* context) {
  Job job{work, context, workers - 1};
  std::unique_lock lock(mutex_);
  Hire(workers - 1);
  jobs_.push_back(&job);
  vacancies_ += job.vacancies;
  lock.unlock();
  for (int i = 1; i < workers; ++i) posted_.notify_one();

  work(context);

  lock.lock();
  vacancies_ -= job.vacancies;
  std::erase(jobs_, &job);
  lock.unlock();
  const auto all_left = [&] { return job.helpers == 0; };
  if (SpinUntil(all_left, kPatience)) return;
  lock.lock();
  helper_left_.wait(lock, all_left);
}

void Team::SpareCore(bool is_needed) {
  core_is_needed_ = is_needed;
  if (is_needed) return;
  { const std::lock_guard lock(rest_mutex_); }
  core_freed_.notify_one();
}

// One thread too many does more harm than one too few: whichever is put off its core holds up the others.
void Team::RestWhileCoreIsNeeded() {
  std::unique_lock lock(rest_mutex_);
  while (core_is_needed_.exchange(false)) core_freed_.wait_for(lock, kRest);
}

void Team::Help(bool spares_core) {
  for (;;) {
    if (spares_core && core_is_needed_) RestWhileCoreIsNeeded();
    // A helper that finds the mutex taken would sleep, just as work arrives.
    std::unique_lock lock(mutex_, std::defer_lock);
    const auto finds_job = [&] {
      if (vacancies_ > 0 && lock.try_lock() && jobs_.empty()) lock.unlock();
      return lock.owns_lock();
    };
    if (!SpinUntil(finds_job, kPatience)) {
      lock.lock();
      if (stopping_) return;
      // Even if the job is gone by the time it wakes, another is likely to follow.
      if (jobs_.empty()) posted_.wait(lock);
      if (jobs_.empty()) continue;
    }
    Job& job = *jobs_.front();
    ++job.helpers;
    --vacancies_;
    if (--job.vacancies == 0) jobs_.erase(jobs_.begin());
    lock.unlock();

    job.work(job.context);

    lock.lock();
    --job.helpers;  // From here on the job may be gone.
    helper_left_.notify_all();
  }
}

}  // namespace foothill
