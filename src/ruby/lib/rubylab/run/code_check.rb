# frozen_string_literal: true

require "set"
require_relative "../notes/treatment"
require_relative "../toolchain/gems/compiler_flags"
require_relative "records/proof"

module Rubylab
  module Run
    # Whose code a process loaded, held against the gems and the application that its variant asked for.
    class CodeCheck
      # @rbs @launch: Toolchain::Launch
      # @rbs @state: Worker::state
      # @rbs @files: Array[String]
      # @rbs @load_path: Set[String]
      # @rbs @unused_gems: Array[Toolchain::InstalledGem]?

      DATABASE_DRIVER = %r{/(pg_ext|mysql2|trilogy/cext|sqlite3_native)\.(so|bundle)\z} #: Regexp
      BUNDLERS_FILES = %r{Gemfile|\.gemspec\z|\.bundle/} #: Regexp

      #: (Toolchain::Launch, Worker::state) -> void
      def initialize(launch, state)
        @launch = launch
        @state = state
        @files = state[:features] | launch.protection.loaded_code
        @load_path = state[:load_path].to_set
      end

      # Loading only some of the variant's gems earns a warning, and loading none is a fault.
      #: () -> Array[Notes::Note]
      def faults
        mixed = [*files_of_other_copies, *wrong_dependencies, *lab_gems, schema_fault].compact
        return mixed if mixed.any? || unused_gems.empty? || unused_gems.size < @launch.gems.named.size

        [Notes::Treatment.no_gem_loaded(gems: unused_gems.map(&:to_s))]
      end

      #: () -> Array[Notes::Note]
      def warnings = unused_gems.map { |gem| Notes::Treatment.unused_gem(gem: gem.to_s) }

      #: () -> Hash[String, Records::Proof::LoadedGem]
      def loaded_gems
        own = @launch.gems.own
        activated = @state[:gems].to_h { |gem| [gem[:name], loaded_gem(gem[:version], gem[:folder], nil)] }
        used = own.select { |gem| loaded?(gem) }
        used += (@launch.gems.named - unused_gems).select(&:revision).first(1) if used.none?(&:revision)
        built = used.to_h do |gem|
          [gem.name, loaded_gem(gem.version, gem.folder, gem.revision)]
        end
        activated.except(*own.map(&:name)).merge(built)
      end

      private

      #: (Toolchain::InstalledGem) -> bool
      def loaded?(gem) = @files.any? { |file| gem.holds?(file) }

      # A gem's code may also lie in app/ or exe/, or be no Ruby at all.
      #: () -> bool
      def checkout_used?
        return true if @launch.gems.own.any? { |gem| gem.revision && loaded?(gem) }

        tree = @launch.side.trees.fetch(-1)
        read = @launch.protection.watching? ? @launch.protection.footprint.read : @files
        names = read.filter_map { |file| tree.name_of(file) } - tree.common.keys
        names.grep_v(BUNDLERS_FILES).any?
      end

      # A checkout is in use if any of its gems is, as when the gem that it is named for only depends on the others.
      #: () -> Array[Toolchain::InstalledGem]
      def unused_gems
        @unused_gems ||= @launch.gems.named.reject { |gem| gem.revision ? checkout_used? : loaded?(gem) }
      end

      #: () -> Array[Notes::Note]
      def files_of_other_copies
        own = @launch.gems.own
        return [] if own.empty?

        ours = [*own.flat_map { |gem| [gem.folder, *gem.load_path] }, *@launch.gems.checkout&.root].map { "#{_1}/" }
        others = @files.reject { |file| file.start_with?(*ours) }.to_h { |file| [file, required_as(file)] }
        own.filter_map do |gem|
          features = gem.features.to_set
          stray, = others.find { |file, names| names.any? { features.include?(_1) } || belongs_to?(gem, file, names) }
          Notes::Treatment.file_of_another_copy(gem: gem.to_s, file: stray) if stray
        end
      end

      # Whether a file that the variant's gem does not have is from another copy of it all the same: one that is
      # installed, a checkout, or that in Ruby's own library.
      #: (Toolchain::InstalledGem, String, Array[String]) -> bool
      def belongs_to?(gem, file, names)
        return true if file.match?(%r{/gems/#{Regexp.escape(gem.name)}-(\d[^/]*|\h{12})/})
        return true if file.include?("/lib/") && File.file?("#{file.rpartition("/lib/").first}/#{gem.name}.gemspec")

        in_ruby = file.start_with?(*@state[:ruby_library].map { |folder| "#{folder}/" })
        in_ruby && names.any? { |name| name.start_with?("#{gem.name.tr("-", "/")}/") }
      end

      # The names by which `require` could have found the file.
      #: (String) -> Array[String]
      def required_as(file)
        folders = (1..file.count("/")).map { |levels| File.dirname(file, levels) }
        folders.select { |folder| @load_path.include?(folder) }.map { |folder| file.delete_prefix("#{folder}/") }
      end

      # RubyGems is told the versions that were chosen, but a sibling that nothing depends on had no part in the choice.
      #: () -> Array[Notes::Note]
      def wrong_dependencies
        @launch.gems.own.select { |gem| loaded?(gem) }.product(@state[:gems]).filter_map do |gem, other|
          wanted = gem.requirements[other[:name]]
          next if wanted.nil? || Gem::Requirement.new(*wanted).satisfied_by?(Gem::Version.new(other[:version]))

          Notes::Treatment.wrong_dependency(gem: gem.to_s, wanted: "#{other[:name]} #{wanted.join(", ")}",
                                            actual: other[:version])
        end
      end

      # One that a Gemfile or a gemspec has chosen is what the user asked for, wherever it is installed.
      #: () -> Array[Notes::Note]
      def lab_gems
        view = @launch.env["RUBYLAB_GEM_VIEW"]
        added = @launch.gems.homes.lab_gems - @launch.gems.dependencies.map(&:full_name)
        return [] if view.nil? || @state[:features].any?(%r{/bundler/runtime\.rb\z})

        gems = @state[:gems].select { _1[:folder].start_with?(view) && added.include?(File.basename(_1[:folder])) }
        gems.map { |gem| Notes::Treatment.lab_gem(gem: gem[:name], version: gem[:version]) }
      end

      # A side that has read its schema has made a database of its own from it.
      #: () -> Notes::Note?
      def schema_fault
        app = @launch.app
        schema = app&.differing_schema
        return unless app && schema && @launch.protection.watching? && @files.any?(DATABASE_DRIVER)
        return if @launch.protection.own_database

        has_read = @launch.protection.footprint.read.include?(File.realpath(schema, app.checkout.folder))
        Notes::Treatment.schema_differs(file: schema) unless has_read
      end

      #: (String, String, Toolchain::Revision?) -> Records::Proof::LoadedGem
      def loaded_gem(version, folder, revision)
        Records::Proof::LoadedGem.new(version:, extensions: Toolchain::CompilerFlags.of(folder), revision:)
      end
    end
  end
end
