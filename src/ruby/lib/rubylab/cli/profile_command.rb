# frozen_string_literal: true

require "optparse"
require_relative "../notebook/progress_bar"
require_relative "executable"
require_relative "flags"
require_relative "study_file"
require_relative "variations"

module Rubylab
  module CLI
    # `rubylab-profile`: the sampling half of `rubylab profile`, which also draws.
    module ProfileCommand
      # Returns the exit status.
      #: (Array[String]) -> Integer
      def self.call(arguments)
        options = { output: "profile.speedscope.json" } #: options
        parser = OptionParser.new("Usage: rubylab-profile STUDY.rb [options]")
        parser.on("-o", "--output FILE", "default: #{options[:output]}") { |path| options[:output] = path }
        %w[profiling variants].each { |group| Flags.declare(parser, group, options) }
        path, script_arguments = Flags.parse(parser, arguments)

        Executable.with_output_on_stderr do
          study = StudyFile.read(path, Variations.new(options, script_arguments), Notebook::ProgressBar.for_here)
          study.profile(options[:benchmark], to: options[:output], **options.slice(:seconds))
        end
        0
      end
    end
  end
end
