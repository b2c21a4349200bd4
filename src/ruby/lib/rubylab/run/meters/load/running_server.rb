# frozen_string_literal: true

require "fileutils"
require "json"
require "socket"
require "timeout"
require "tmpdir"
require_relative "../../../notes/servers"
require_relative "../../../processes/children"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "../../round_failure"
require_relative "../memory/server_memory"
require_relative "client"
require_relative "port"
require_relative "process_tree"

module Rubylab
  module Run
    module Meters
      module Load
        # One boot of one variant's server, on a free loopback port and with a folder of its own for its database.
        class RunningServer
          # @rbs @waiter: Thread
          # @rbs @launch: Toolchain::Launch
          # @rbs @benchmark: Definition::Benchmarks::Server
          # @rbs @port: Port
          # @rbs @data: String
          # @rbs @variables: env
          # @rbs @process: Processes::OutsideProcess

          POLL_SECONDS = 0.004
          EXIT_POLL_SECONDS = 0.05
          EXIT_WAIT_SECONDS = 10
          READY_STATUSES = (200..399) #: Range[Integer]

          attr_reader :boot_seconds #: Float

          #: (Toolchain::Launch, Definition::Benchmarks::Server, Integer, prove: bool, ?counter: MemoryCounter?) -> void
          def initialize(launch, benchmark, seed, prove:, counter: nil)
            @launch = launch
            @benchmark = benchmark
            @port = Port.new
            @data = Dir.mktmpdir("data", launch.side.scratch.temporary)
            @variables = benchmark.variables(seed).merge("PORT" => port.to_s, "RUBYLAB_DATA" => @data)
            @process = launch.outside_process(@variables.merge(counter&.variables(launch).to_h), prove: prove)
            @boot_seconds = 0.0
          end

          #: () -> String
          def variant = @launch.name

          #: () -> Integer
          def port = @port.number

          #: () -> ProcessTree
          def tree = ProcessTree.new(@process.pid)

          #: (Float) -> void
          def boot(timeout)
            reset(timeout)
            command = expand(@benchmark.work_for(@launch.variant))
            start = Support::Clock.now
            @process.start(command, chdir: folder)
            @waiter = Process.detach(@process.pid)
            wait(nil, start, timeout) until listening?
            # Our check is no part of its boot.
            start += Support::Clock.seconds { check_listener }
            until READY_STATUSES.cover?(status = ready_status(timeout))
              wait(status, start, timeout)
            end
            @boot_seconds = Support::Clock.now - start
          end

          # The numbers that the server gives at its `gauges:` path, by name.
          #: () -> Hash[String, number]
          def gauges
            path = @benchmark.gauges_path
            return {} unless path

            reply = read_json(path)
            raise RoundFailure.new(variant, Notes::Servers.gauges_unreadable(path: path)) unless reply.is_a?(Hash)

            reply.select { |_, value| value.is_a?(Numeric) }
          end

          # Only if it was given a `counter`.
          #: () -> ServerMemory
          def memory = ServerMemory.new(@process, tree, port, @benchmark.request_timeout)

          # Asks it to stop, so that its processes leave their reports, and returns what they say of themselves.
          #: () -> Worker::state?
          def final_state
            Processes::Children.signal(@process.pid, "TERM")
            deadline = Support::Clock.now + EXIT_WAIT_SECONDS
            sleep(EXIT_POLL_SECONDS) until Support::Clock.now > deadline || (!@waiter.alive? && tree.memory.nil?)
            @process.state
          end

          #: () -> void
          def stop
            @process.stop
            @port.release
            FileUtils.rm_rf(@data)
          end

          private

          #: (Notes::Note) -> Processes::VariantFailure
          def failure(note) = Processes::VariantFailure.new(variant, note)

          #: () -> String
          def folder = @launch.working_folder(@benchmark.chdir)

          # A String goes through the shell, which does this itself.
          #: (command) -> command
          def expand(given)
            command = @launch.command(given)
            return command if command.is_a?(String)

            values = { "$PORT" => port.to_s, "$RUBYLAB_DATA" => @data }
            command.map { |word| word.to_s.gsub(/\$(PORT|RUBYLAB_DATA)\b/, values) }
          end

          #: (Float) -> void
          def reset(timeout)
            command = @benchmark.reset_command
            return unless command

            step = @launch.outside_process(@variables, prove: false)
            step.start(expand(command), chdir: folder)
            status = Processes::Children.wait(step.pid, timeout)
            raise failure(Notes::Servers.reset_failed(log: step.log)) unless status&.success?
          ensure
            step&.stop
          end

          # The connection's own limit is for each read, and a reply that streams would never reach it.
          #: (String, Float) -> Net::HTTPResponse
          def fetch(path, timeout)
            Timeout.timeout(timeout) { Client.connection(port, timeout).start { |http| http.get(path) } }
          end

          #: (String) -> Object?
          def read_json(path)
            JSON.parse(fetch(path, @benchmark.request_timeout).body.to_s)
          rescue JSON::ParserError, *Client.dropped
            nil
          end

          # A bare connect is cheap enough to try often beside a boot that is being timed.
          #: () -> bool
          def listening?
            TCPSocket.new("127.0.0.1", port).close
            true
          rescue SystemCallError
            false
          end

          # Another program may have taken the port during the boot, and it must get no request.
          #: () -> void
          def check_listener
            listeners = @port.listeners
            return if listeners.empty? || listeners.intersect?(tree.open_files)

            raise failure(Notes::Servers.port_taken(log: @process.log))
          end

          #: (Float) -> Integer?
          def ready_status(timeout)
            fetch(@benchmark.ready_path, timeout).code.to_i
          rescue *Client.dropped
            nil
          end

          #: (Integer?, Float, Float) -> void
          def wait(http_status, start, timeout)
            raise failure(Notes::Servers.server_exited(status: @waiter.value, log: @process.log)) unless @waiter.alive?
            return sleep(POLL_SECONDS) if Support::Clock.now - start <= timeout

            path = @benchmark.ready_path
            raise failure(Notes::Servers.server_not_ready(seconds: timeout, path:, http_status:, log: @process.log))
          end
        end
      end
    end
  end
end
