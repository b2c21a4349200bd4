# frozen_string_literal: true

require_relative "../../../notes/servers"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "../../../worker/memory/live_memory"

module Rubylab
  module Run
    module Meters
      # Asks each Ruby process of a server what it holds. They have no channel to us, so a signal does the asking.
      module ServerMemory
        POLL_SECONDS = 0.002

        # The bytes and the blocks of them all.
        #: (Processes::OutsideProcess, Load::ProcessTree, Float) -> [Integer, Integer]
        def self.read(process, tree, timeout)
          pids = tree.pids_catching(Worker::LiveMemory::SIGNAL)
          pids.each { |pid| Process.kill(Worker::LiveMemory::SIGNAL, pid) }
          deadline = Support::Clock.now + timeout
          answers = pids.map { |pid| await(process, pid, deadline) }
          raise failure(process) if answers.empty?

          [answers.sum(&:first), answers.sum(&:last)]
        rescue Errno::ESRCH
          raise failure(process)
        end

        #: (Processes::OutsideProcess, Integer, Float) -> [Integer, Integer]
        def self.await(process, pid, deadline)
          while Support::Clock.now < deadline
            answer = process.take_live_memory(pid)
            return answer if answer

            sleep POLL_SECONDS
          end
          raise failure(process)
        end

        #: (Processes::OutsideProcess) -> Processes::VariantFailure
        def self.failure(process) = Processes::VariantFailure.new(process.variant, Notes::Servers.memory_unreadable)
        private_class_method :await, :failure
      end
    end
  end
end
