// The subcommands that write the fabric out.
#include <fstream>

#include "tools/weftctl/client.hpp"
#include "topology/captured_fabric.hpp"

namespace weft::ctl {

int export_command(const Options& options) {
    const std::string format = options.operands.front();
    if ((options.block || options.block_size || options.yaml) && lower_case(format) != "slurm")
        throw UsageError("--block, --block-size and --yaml go with the format slurm");
    Json request{{"command", "export"}, {"format", format}, {"block", options.block}, {"yaml", options.yaml}};
    if (options.block_size) request["block_size"] = *options.block_size;
    ask_and_print(options, request, [](const Json& result) {
        fmt::print("{}", result.contains("text") ? text_of(result["text"]) : result.dump(2) + '\n');
    });
    return 0;
}

int capture_command(const Options& options) {
    std::string path = options.operands.front();
    if (!names_capture(path)) path += kCaptureSuffix;
    const Json capture = ask(options, {{"command", "capture"}});
    std::ofstream file(path);
    file << capture.dump(1) << '\n';
    file.close();
    if (!file) fail("cannot write {}: {}", path, std::strerror(errno));
    print_result(options, {{"file", path}}, [](const Json& result) {
        fmt::print("Wrote {0}. To replay it: weftd --simulate {0}\n", text_of(result["file"]));
    });
    return 0;
}

}  // namespace weft::ctl
