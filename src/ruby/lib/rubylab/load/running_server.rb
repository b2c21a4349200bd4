# frozen_string_literal: true

require "socket"
require_relative "client"
require_relative "port"
require_relative "process_tree"
require_relative "../meters/outside_process"

module Rubylab
  module Load
    # One boot of one variant's server, on a free loopback port and with a folder of its own for its database.
    class RunningServer
      POLL_SECONDS = 0.004

      attr_reader :process #: Meters::OutsideProcess
      attr_reader :boot_seconds #: Float

      #: (Toolchain::Launch, Benchmarks::Server, Integer, prove: bool) -> void
      def initialize(launch, benchmark, seed, prove:)
        @benchmark = benchmark
        @port = Port.new #: Port
        @data = Dir.mktmpdir("rubylab-data") #: String
        @variables = benchmark.variables(seed).merge("PORT" => port, "RUBYLAB_DATA" => @data) #: Hash[String, untyped]
        @process = Meters::OutsideProcess.new(launch, @variables, prove: prove)
        @boot_seconds = 0.0
      end

      #: () -> String
      def name = process.launch.name

      #: () -> Integer
      def port = @port.number

      #: () -> ProcessTree
      def tree = ProcessTree.new(process.pid)

      #: (untyped) -> void
      def boot(timeout)
        reset(timeout) if @benchmark[:reset]
        start = Clock.now
        process.start(expand(@benchmark.work_for(process.launch.variant)), chdir: @benchmark[:chdir])
        @exit = Process.detach(process.pid)
        wait(nil, start, timeout) until listening?
        opened = Clock.now
        check_listener
        start += Clock.now - opened # Our check is no part of its boot.
        until (status = ready_status(timeout))&.between?(200, 399)
          wait(status, start, timeout)
        end
        @boot_seconds = Clock.now - start
      end

      # The numbers that the server gives at its `gauges:` path, by name.
      #: () -> Hash[String, untyped]
      def gauges
        return {} unless @benchmark[:gauges]

        JSON.parse(fetch(@benchmark[:gauges], @benchmark[:request_timeout]).body).select do |_, value|
          value.is_a?(Numeric)
        end
      rescue JSON::ParserError, *Client::DROPPED
        raise RoundFailure.new(name, "gave no JSON object at #{@benchmark[:gauges]}")
      end

      # Asks it to stop, so that its processes leave their reports, and returns what they say of themselves.
      #: () -> untyped
      def final_state
        Children.signal(process.pid, "TERM")
        deadline = Clock.now + 10
        sleep(0.05) until Clock.now > deadline || (!@exit.alive? && tree.memory.nil?)
        process.state
      end

      #: () -> void
      def stop
        process.stop
        @port.release
        FileUtils.rm_rf(@data)
      end

      private

      # A String goes through the shell, which does this itself.
      #: (untyped) -> untyped
      def expand(command)
        return command if command.is_a?(String)

        values = { "$PORT" => port.to_s, "$RUBYLAB_DATA" => @data }
        command.map { |word| word.to_s.gsub(/\$(PORT|RUBYLAB_DATA)\b/, values) }
      end

      #: (untyped) -> void
      def reset(timeout)
        step = Meters::OutsideProcess.new(process.launch, @variables, prove: false)
        step.start(expand(@benchmark[:reset]), chdir: @benchmark[:chdir])
        status = Children.wait(step.pid, timeout)
        raise step.failure("could not be reset: its `reset:` command failed") unless status&.success?
      ensure
        step&.stop
      end

      #: (String, untyped) -> untyped
      def fetch(path, timeout) = Client.connection(port, timeout).start { |http| http.get(path) }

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

        raise process.failure("will not boot: 127.0.0.1:$PORT is held by a process outside its process group. " \
                              "Keep the server in the foreground; if another program took the port, run again")
      end

      #: (untyped) -> Integer?
      def ready_status(timeout)
        fetch(@benchmark[:ready], timeout).code.to_i
      rescue *Client::DROPPED
        nil
      end

      #: (Integer?, Float, untyped) -> void
      def wait(status, start, timeout)
        raise process.failure("will not boot: its server #{Children.describe(@exit.value)}") unless @exit.alive?
        return sleep(POLL_SECONDS) if Clock.now - start <= timeout

        reply = status ? "still has status #{status}; set `ready:` to a path that works" : "gives no reply"
        raise process.failure("will not boot: after #{timeout} s, #{@benchmark[:ready]} on 127.0.0.1:$PORT #{reply}")
      end

      # @rbs @exit: untyped
    end
  end
end
