#include "reports/times.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

#include "base/text.hpp"

namespace weft::control {
namespace {

/// The end of the year 9999. A greater number is probably in milliseconds.
constexpr double kLatestSecond = 253402300799;
constexpr std::size_t kLongestTimeText = 64;

std::tm local_calendar(WallTime time) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
    std::tm calendar{};
    localtime_r(&seconds, &calendar);
    return calendar;
}

/// Takes a number without a sign or an exponent off the front of `text`.
std::optional<double> take_decimal(std::string_view& text) {
    if (text.empty() || text.find_first_of(".0123456789") != 0) return std::nullopt;
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(end - text.data());
    return number;
}

std::optional<double> seconds_in_age(std::string_view text) {
    constexpr std::string_view kUnits = "smhdw";
    constexpr std::array kSecondsInUnit{1, 60, 3600, 86400, 604800};
    double seconds = 0;
    do {
        const std::optional<double> count = take_decimal(text);
        if (!count || text.find_first_of(kUnits) != 0) return std::nullopt;
        seconds += *count * kSecondsInUnit.at(kUnits.find(text.front()));
        text.remove_prefix(1);
    } while (!text.empty());
    return seconds;
}

/// What a clock and a calendar show.
struct ClockReading {
    std::tm calendar{};
    bool has_date = false;
    bool has_seconds = false;
    bool has_zone = false;
    std::optional<double> fraction;
};

/// Takes what `format` describes off the front of `text`. A failure changes nothing.
bool take_calendar(std::string_view& text, const char* format, std::tm& calendar) {
    const std::string terminated(text);
    std::tm parsed = calendar;
    const char* end = strptime(terminated.c_str(), format, &parsed);
    if (!end) return false;
    text.remove_prefix(end - terminated.c_str());
    calendar = parsed;
    return true;
}

std::optional<ClockReading> read_clock(std::string_view text) {
    ClockReading reading;
    reading.has_date = take_calendar(text, "%Y-%m-%d", reading.calendar);
    // "27-01-01" would be in the year 27.
    if (reading.has_date && reading.calendar.tm_year < 70) return std::nullopt;
    if (reading.has_date && text.empty()) return reading;
    if (reading.has_date && text.find_first_of("T ") != 0) return std::nullopt;
    if (reading.has_date) text.remove_prefix(1);
    if (!take_calendar(text, "%H:%M", reading.calendar)) return std::nullopt;
    reading.has_seconds = take_calendar(text, ":%S", reading.calendar);
    if (reading.has_seconds && text.starts_with('.')) reading.fraction = take_decimal(text);
    reading.has_zone = reading.has_date && take_calendar(text, "%z", reading.calendar);
    return text.empty() ? std::optional(reading) : std::nullopt;
}

/// libc carries the 30th of February into March, and moves a time that the start of summer time has skipped.
bool shows_same(const std::tm& a, const std::tm& b) {
    return a.tm_mday == b.tm_mday && a.tm_hour == b.tm_hour && a.tm_min == b.tm_min;
}

/// In order. There are two in the hour that the end of summer time repeats, and none if no clock shows this.
std::vector<WallTime> moments_showing(const ClockReading& reading) {
    std::vector<WallTime> moments;
    for (const int is_summer : {1, 0}) {
        std::tm calendar = reading.calendar;
        calendar.tm_isdst = is_summer;
        const std::time_t seconds =
            reading.has_zone ? timegm(&calendar) - reading.calendar.tm_gmtoff : std::mktime(&calendar);
        if (shows_same(calendar, reading.calendar))
            moments.push_back(wall_time_of(static_cast<double>(seconds) + reading.fraction.value_or(0)));
    }
    std::ranges::sort(moments);
    return moments;
}

std::vector<WallTime> moments_on_day(ClockReading reading, WallTime now, int days_before) {
    std::tm day = local_calendar(now);
    day.tm_mday -= days_before;
    timegm(&day);
    reading.calendar.tm_year = day.tm_year;
    reading.calendar.tm_mon = day.tm_mon;
    reading.calendar.tm_mday = day.tm_mday;
    return moments_showing(reading);
}

std::optional<WallTime> moment_meant(const ClockReading& reading, WallTime now) {
    if (reading.has_date) {
        const std::vector<WallTime> moments = moments_showing(reading);
        return moments.empty() ? std::nullopt : std::optional(moments.front());
    }
    std::optional<WallTime> last;
    // Yesterday may have skipped that hour.
    for (const int days_before : {2, 1, 0})
        for (const WallTime moment : moments_on_day(reading, now, days_before))
            if (moment <= now) last = moment;
    return last;
}

std::string calendar_text(WallTime time, bool with_zone) {
    const std::tm calendar = local_calendar(time);
    std::array<char, kLongestTimeText> text{};
    return {text.data(), std::strftime(text.data(), text.size(), with_zone ? "%F %T %z" : "%F %T", &calendar)};
}

}  // namespace

std::string date_text(WallTime time) { return calendar_text(time, false); }

std::string zoned_date_text(WallTime time) { return calendar_text(time, true); }

WallTime wall_time_of(double seconds) {
    return WallTime(std::chrono::milliseconds(std::llround(std::clamp(seconds, 0.0, kLatestSecond) * 1000)));
}

WallTime parse_time(std::string_view text, WallTime now) {
    if (text == "now") return now;
    std::string_view rest = text;
    const std::optional<double> number = take_decimal(rest);
    if (number && rest.empty() && *number <= kLatestSecond) return wall_time_of(*number);
    if (const std::optional<double> age = seconds_in_age(text)) return wall_time_of(in_seconds(now) - *age);
    const std::optional<ClockReading> reading = text.size() <= kLongestTimeText ? read_clock(text) : std::nullopt;
    if (!reading)
        fail(
            "{} is not a time; give an age such as 90s or 1h30m, a time such as 03:12, a date such as 2027-01-31, or "
            "both",
            quote(text));
    const std::optional<WallTime> moment = moment_meant(*reading, now);
    if (!moment) fail("{} is not a time that the calendar has", quote(text));
    return *moment;
}

WallTime parse_end_time(std::string_view text, WallTime now) {
    const WallTime time = parse_time(text, now);
    const std::optional<ClockReading> reading = read_clock(text);
    const bool is_whole_second = reading && reading->has_seconds && !reading->fraction;
    return time + std::chrono::milliseconds(is_whole_second ? 999 : 0);
}

std::pair<WallTime, WallTime> parse_period(const std::optional<std::string>& since,
                                           const std::optional<std::string>& until, WallTime now) {
    const WallTime first = since ? parse_time(*since, now) : WallTime::min();
    const WallTime last = until ? parse_end_time(*until, now) : WallTime::max();
    if (first <= last) return {first, last};
    // At 03:15, "from 03:00 to 03:30" does not end yesterday.
    if (const std::optional<ClockReading> reading = read_clock(until.value_or("")); reading && !reading->has_date)
        for (const WallTime today : moments_on_day(*reading, now, 0))
            if (today >= first) return {first, today};
    fail("since {} ({}) is after until {} ({})", quote(since.value_or("")), date_text(first), quote(until.value_or("")),
         date_text(last));
}

}  // namespace weft::control
