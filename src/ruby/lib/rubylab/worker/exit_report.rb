# frozen_string_literal: true

# Loaded through RUBYOPT into commands and servers, which have no channel to the runner. Each Ruby process leaves
# a report in the runner's folder as it exits. Being registered first, this hook runs last.

require_relative "gem_setup"
require_relative "probe"

folder = ENV.fetch("RUBYLAB_REPORTS")
full = ENV.key?("RUBYLAB_REPORT_STATE")

if ENV.key?("RUBYLAB_LIVE_MEMORY")
  require_relative "memory/server_watcher"
  Rubylab::Worker::ServerWatcher.new(folder).answer_signals
end

at_exit do
  probe = Rubylab::Worker::Probe
  report = { peak_memory: probe.peak_memory, state: full ? probe.state : nil }
  File.binwrite(File.join(folder, "#{Process.pid}.report"), Marshal.dump(report))
end
