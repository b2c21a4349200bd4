# frozen_string_literal: true

require "pathname"
require_relative "../errors"
require_relative "sources/git"
require_relative "sources/tree"

module Rubylab
  module Toolchain
    # Finds the gem or application that a study is about. Each answer is a variant's option, and a folder for it.
    module Project
      APPLICATION_MARKS = "{config/application.rb,config.ru}"

      # The one at hand for a study's or a script's file. For a file from elsewhere, that of the working folder.
      #: (String) -> [Symbol, String]
      def self.near(path)
        here = File.realpath(Dir.pwd)
        beside = File.dirname(Tree.resolve(File.expand_path(path)))
        starts = "#{beside}/".start_with?("#{here}/") ? [beside, here] : [here, beside]
        start = starts.find { |folder| Git.root_of(folder) }
        return above(start) if start

        raise Error, "--against needs a git repository, but neither #{path} nor the working folder is in one"
      end

      #: (String) -> [Symbol, String]
      def self.at(folder)
        whole = File.expand_path(folder)
        return above(File.realpath(whole)) if File.directory?(whole) && Git.root_of(whole)

        raise Error, "--repo #{folder} is not a folder in a git repository"
      end

      # The nearest gem or application up to the top of the repository. A Gemfile alone does not end the search, since
      # a gem's benchmarks often have one of their own.
      #: (String) -> [Symbol, String]
      def self.above(start)
        depth = start.delete_prefix(Git.root_of(start).to_s).count("/")
        folders = (0..depth).map { |levels| File.dirname(start, levels) }
        # In a gem, a config.ru without a bundle of its own is an example or a benchmark of that gem.
        in_gem = folders.any? { |folder| has?(folder, "*.gemspec") }
        nearest = folders.find do |folder|
          is_example = in_gem && !has?(folder, "{config/application.rb,Gemfile,gems.rb}")
          has?(folder, "*.gemspec") || (has?(folder, APPLICATION_MARKS) && !is_example)
        end
        nearest ||= folders.reverse.find { |folder| has?(folder, "{Gemfile,gems.rb}") } || folders.fetch(-1)
        application = has?(nearest, APPLICATION_MARKS) || has?(nearest, "{Gemfile,gems.rb}")
        gem = has?(nearest, "*.gemspec") || (!application && has?(nearest, "{*,*/*}/*.gemspec"))
        [gem ? :path : :app, Pathname.new(nearest).relative_path_from(File.realpath(Dir.pwd)).to_s]
      end

      #: (String, String) -> bool
      def self.has?(folder, pattern) = Dir.glob(pattern, base: folder).any?
      private_class_method :above, :has?
    end
  end
end
