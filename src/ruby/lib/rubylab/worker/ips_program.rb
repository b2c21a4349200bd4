# frozen_string_literal: true

require_relative "ips_job"
require_relative "own_library"
require_relative "program"

module Rubylab
  module Worker
    # One report of a benchmark-ips script, behind the same methods as Program. The script runs unchanged, with our
    # IpsJob in place of the gem's.
    class IpsProgram
      # @rbs @action: untyped
      # @rbs @path: String

      # Every `Benchmark.ips` block of the script: its labels, and the seconds it asked for per report.
      #: (String, Array[String]) -> Array[ips_block]
      def self.list(path, gems)
        blocks = [] #: Array[ips_block]
        begin
          run_script(path, gems) do |job|
            blocks << { index: blocks.size, labels: job.reports.map(&:first), seconds: job.seconds }
          end
        rescue SystemExit => e
          raise unless e.success?
        end
        blocks
      end

      #: (script_job, Array[String]) { (IpsProgram) -> void } -> void
      def self.find(place, gems)
        index = -1
        run_script(place[:path], gems) do |job|
          next unless (index += 1) == place[:block]

          yield new(action_of(job.reports, place[:labels], place[:report]), place[:path])
        end
        raise "the script did not reach its Benchmark.ips block number #{place[:block] + 1} under this variant"
      end

      # By its label, since a variant may have more reports or fewer. A label that holds a version differs under
      # each variant, and then only the place can tell.
      #: (Array[[String, untyped]], Array[String], Integer) -> untyped
      def self.action_of(reports, labels, index)
        label = labels.fetch(index)
        found = reports.select { |report| report.first.b == label.b }[labels.first(index).count(label)]
        found ||= reports[index] if reports.size == labels.size
        raise "the script has no report #{label.inspect} under this variant" unless found

        found.last
      end

      # `gems` names those that the variant has built.
      #: (String, Array[String]) { (IpsJob) -> void } -> void
      def self.run_script(path, gems, &on_job)
        OwnLibrary.redirect(path, gems)
        IpsJob.install(&on_job)
        $PROGRAM_NAME = path
        load path
      end

      #: (untyped, String) -> void
      def initialize(action, path)
        @action = action
        @path = path
      end

      #: () -> Hash[String, untyped]
      def inputs
        {}
      end

      #: () -> Hash[String, untyped]
      def watched
        require_relative "named_values"
        # A String has no scope of its own, and neither has a Proc that was made from a Symbol or a method in C.
        has_scope = @action.is_a?(Proc) && @action.source_location
        NamedValues.in(has_scope ? @action.binding : TOPLEVEL_BINDING, File.binread(@path))
      end

      #: () -> void
      def before_each; end

      #: () -> untyped
      def value
        return TOPLEVEL_BINDING.dup.eval(@action) if @action.is_a?(String)

        counted? ? @action.call(1) : @action.call
      end

      #: () -> call_loop
      def loop
        return compile(@action) unless counted?

        lambda do |calls|
          @action.call(calls) if calls.positive?
          -1
        end
      end

      #: () -> call_loop
      def empty_loop
        compile(@action.is_a?(String) || counted? ? "nil" : proc {})
      end

      # As in benchmark-ips, a block that takes an argument does its own looping.
      #: () -> bool
      def counted?
        @action.respond_to?(:arity) && @action.arity.positive?
      end

      private

      #: (untyped) -> call_loop
      def compile(action)
        scope = TOPLEVEL_BINDING.dup
        scope.local_variable_set(:__action, action)
        scope.eval(Program.loop_source(action.is_a?(String) ? action : "__action.call", false), "(report)")
      end
    end
  end
end
