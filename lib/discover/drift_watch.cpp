#include "discover/drift_watch.hpp"

namespace weft {
namespace {

constexpr Duration kShortestPause = 10s;
constexpr Duration kLongestPause = 1280s;
constexpr auto kDriftRemembered = 1h;

}  // namespace

void DriftWatch::note(const std::vector<Drift>& signs) {
    for (const Drift& sign : signs) {
        report(sign);
        schedule(sign.is_on_host ? on_hosts_ : elsewhere_, sign);
    }
}

void DriftWatch::report(const Drift& sign) {
    if (problem().text.empty()) count_ = 0;
    ++count_;
    latest_ = sign;
    latest_at_ = scheduler_.now();
}

void DriftWatch::schedule(BackOff& back_off, const Drift& sign) {
    if (back_off.timer.running()) return;
    const Time now = scheduler_.now();
    if (now - back_off.last_check > kDriftRemembered) back_off.pause = {};
    const auto check = [this, &back_off, what = sign.what, place = sign.place] {
        back_off.last_check = scheduler_.now();
        back_off.pause = std::clamp(2 * back_off.pause, kShortestPause, kLongestPause);
        events_.emit(event::kDrift.on(place), "checking the whole fabric, as somebody else has changed {}", what);
        check_();
    };
    const Time due = back_off.last_check + back_off.pause;
    if (due <= now)
        check();
    else
        back_off.timer.start(due - now, check);
}

void DriftWatch::clear() {
    count_ = 0;
    for (BackOff* back_off : {&on_hosts_, &elsewhere_}) {
        back_off->timer.stop();
        back_off->pause = {};
    }
}

Problem DriftWatch::problem() const {
    if (count_ == 0 || scheduler_.now() - latest_at_ > kDriftRemembered) return {};
    std::string text = fmt::format(
        "somebody else has changed {}{}, and Weft has written its own again; look for a stray manager or tool, and "
        "consider m_key; "
        "weftctl sweep checks again and clears this",
        latest_.what, count_ == 1 ? "" : fmt::format(" and {} other settings", count_ - 1));
    if (latest_.place.first == 0) return {"drift", std::move(text)};
    return {"drift", std::move(text), {latest_.place.first}};
}

}  // namespace weft
