# frozen_string_literal: true

module Rubylab
  module Worker
    # Runs a study's file in the worker, with stand-ins for rubylab's methods, to reach one of its blocks. All that the
    # file loads or builds then comes from this side's own tree.
    module StudyReplay
      # Takes whatever the file does with a study or a result, and keeps the code of the benchmarks.
      class StandIn
        # Each with the name of its benchmark.
        attr_reader :codes #: Array[[String, untyped]]

        #: () -> void
        def initialize
          @codes = []
        end

        #: (Object, ?options) ?{ () -> void } -> void
        def benchmark(name, options = {}, &block)
          codes << [name.to_s, block ? options.merge(code: block) : options]
        end

        #: (Symbol, *untyped) -> StandIn
        def method_missing(_name, *)
          self
        end

        # So that Ruby's implicit conversions pass it by.
        #: (Symbol, bool) -> bool
        def respond_to_missing?(_name, _private)
          false
        end
      end

      STUDIES = [] #: Array[StandIn] # rubocop:disable Style/MutableConstant

      # The binding of the block that the job names, in the file's last study.
      #: (replay_job) -> Binding
      def self.binding_of(job)
        install
        load job[:path]
        _, options = STUDIES.last&.codes&.find { |name, _| name == job[:benchmark] }
        raise "#{File.basename(job[:path])} defines no benchmark #{job[:benchmark].inspect} on this side" unless options

        given = options[job[:key]]
        block = given.is_a?(Hash) ? given.find { |name, _| name.to_s == job[:variant] }&.last : given
        block.binding
      end

      #: () -> void
      def self.install
        $LOADED_FEATURES << File.expand_path("../../rubylab.rb", __dir__)
        Rubylab.define_singleton_method(:study) do |*, &definition|
          STUDIES << StandIn.new
          definition.call(STUDIES.last)
          STUDIES.last
        end
      end
      private_class_method :install
    end
  end
end
