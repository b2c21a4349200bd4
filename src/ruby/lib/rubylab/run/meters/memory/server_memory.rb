# frozen_string_literal: true

require "io/wait"
require "socket"
require_relative "../../../notes/servers"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "../../../worker/memory/live_memory"

module Rubylab
  module Run
    module Meters
      # Asks each Ruby process of a server about its memory. They have no channel to us, so a signal does the asking.
      class ServerMemory
        # @rbs @process: Processes::OutsideProcess
        # @rbs @tree: Load::ProcessTree
        # @rbs @port: Integer
        # @rbs @timeout: Float

        POLL_SECONDS = 0.002
        # Which worker takes a connection is a matter of chance.
        CONNECTIONS_PER_THREAD = 2
        HANG_UP_SECONDS = 0.5
        # The search for what holds an object may go through the whole heap.
        SEARCH_SECONDS = 120

        #: (Processes::OutsideProcess, Load::ProcessTree, Integer, Float) -> void
        def initialize(process, tree, port, timeout)
          @process = process
          @tree = tree
          @port = port
          @timeout = timeout
        end

        # The bytes and the blocks of them all.
        #: () -> [Integer, Integer]
        def read
          answers = ask(:read) #: Array[[Integer, Integer]]
          [answers.sum(&:first), answers.sum(&:last)]
        end

        # Each one's answer to a question that Worker::ServerWatcher takes.
        #: (Symbol) -> Array[untyped]
        def ask(question)
          let_go_of_requests
          pids = @tree.pids_catching(Worker::LiveMemory::SIGNAL)
          # A worker that ignores the signal could leak unseen behind a master that answers.
          raise failure if pids.empty? || @tree.pids_of_same_program(pids) != pids

          @process.put_question(question)
          pids.each { |pid| Process.kill(Worker::LiveMemory::SIGNAL, pid) }
          deadline = Support::Clock.now + @timeout + (question == :read ? 0 : SEARCH_SECONDS)
          pids.map { |pid| await(pid, deadline) }
        rescue Errno::ESRCH, Errno::ECONNREFUSED
          raise failure
        end

        private

        # An idle thread still points at its last request, which in Rails is hundreds of objects that vary by page.
        # An empty connection takes its place, and never reaches the application.
        #: () -> void
        def let_go_of_requests = (CONNECTIONS_PER_THREAD * @tree.threads).times.all? { hang_up }

        # False if no thread was free to notice.
        #: () -> bool
        def hang_up
          Socket.tcp("127.0.0.1", @port) do |socket|
            socket.close_write
            socket.wait_readable(HANG_UP_SECONDS) ? true : false
          end
        rescue Errno::ECONNRESET, Errno::ENOTCONN
          true
        end

        #: (Integer, Float) -> untyped
        def await(pid, deadline)
          while Support::Clock.now < deadline
            answer = @process.take_answer(pid)
            return answer if answer

            sleep POLL_SECONDS
          end
          raise failure
        end

        #: () -> Processes::VariantFailure
        def failure = Processes::VariantFailure.new(@process.variant, Notes::Servers.memory_unreadable)
      end
    end
  end
end
