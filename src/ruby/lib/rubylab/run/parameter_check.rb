# frozen_string_literal: true

require_relative "../notes/work"
require_relative "../processes/variant_failure"

module Rubylab
  module Run
    # Whether a command reads its parameters. We can tell where it is a Ruby by itself, whose files we know.
    module ParameterCheck
      ONLY_RUBY = /\A(\w+=\S* +)*(bundle exec )?ruby /
      # With one of these, the code may come by a variable without spelling out its name, or hand it to a program.
      INDIRECT = /RUBYLAB_(\#|["'])|\bENV\.(to_h|each|select|keys|map)|\b(system|spawn|exec|popen|Open3)\b|`|%x/
      LIBRARY = %r{/lib/ruby/|/gems/|/rubylab/worker/} #: Regexp

      #: (Definition::Benchmarks::Program, Toolchain::Launch, Worker::state?) -> void
      def self.call(benchmark, launch, state)
        command = Array(benchmark.work_for(launch.variant)).join(" ")
        return unless state && benchmark.varied_parameters.any? && command.match?(ONLY_RUBY)

        files = [state[:program], *state[:features].grep_v(LIBRARY)].select { |file| File.file?(file) }
        text = [command, *files.map { |file| File.read(file) }].map(&:b).join("\n")
        parameter = benchmark.varied_parameters.find { |name| !text.include?(benchmark.variable_for(name)) }
        return if parameter.nil? || text.match?(INDIRECT)

        note = Notes::Work.parameter_unread(parameter:, variable: benchmark.variable_for(parameter))
        raise Processes::VariantFailure.new(launch.name, note, bad_input: true)
      end
    end
  end
end
