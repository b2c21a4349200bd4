# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "../../support/paths"
require_relative "../../worker/guard"
require_relative "../../worker/guard/mysql"
require_relative "../../worker/guard/postgres"
require_relative "../cache"
require_relative "../sources/tree"
require_relative "access_times"
require_relative "footprint"

module Rubylab
  module Toolchain
    # Tells Worker::Guard, in each of a variant's processes, what it is to keep from harm and what it is to note.
    class Protection
      # @rbs @side: Side
      # @rbs @on: bool
      # @rbs @settings_file: String?
      # @rbs @watch: [String, AccessTimes]?

      # Its whole path holds also for a command that sets RUBYLIB, but RUBYOPT cannot take one with spaces.
      HOOK = Support::Paths::HOOKS.match?(/\s/) ? "rubylab_guard" : File.join(Support::Paths::HOOKS, "rubylab_guard") #: String
      DATABASE_IN_URL = %r{\A[\w+]+://[^/]*/([^/?]+)} #: Regexp

      # The name of a database that no other variant was given.
      attr_reader :own_database #: String?

      # `variants` are all those of the study. If one of them is a side, every one keeps off the user's databases.
      #: (Side, Array[Definition::Variant]) -> void
      def initialize(side, variants)
        @side = side
        @on = variants.any?(&:side?)
        names = variants.map { |variant| database_of(variant) }
        # A database that one variant alone was given is its own to write.
        @own_database = database_of(side.variant) if names.size > 1 && names.all? && names.uniq == names
        @settings_file = @on ? write_settings(side.scratch.place("guard"), nil) : nil
        @watch = nil
      end

      #: () -> bool
      def on? = @on

      # Adds to a process's variables. Through RUBYOPT the guard reaches every Ruby that the code starts.
      #: (env) -> env
      def env(given)
        return given.merge(Worker::Guard::VARIABLE => @settings_file) unless on?

        library = [*given["RUBYLIB"], Support::Paths::HOOKS].join(File::PATH_SEPARATOR)
        hooks = { "RUBYLIB" => library, "RUBYOPT" => ["-r#{HOOK}", *given["RUBYOPT"]].join(" ") } #: env
        own = { "TMPDIR" => @side.scratch.temporary, "XDG_CACHE_HOME" => @side.scratch.place("cache"),
                "GIT_CEILING_DIRECTORIES" => @side.scratch.folder } #: env
        given.merge(hooks, own, for_client_programs(given), Worker::Guard::VARIABLE => @settings_file)
      end

      # The processes that start within the block are watched, and it can ask for their `footprint`.
      #: [Outcome] () { () -> Outcome } -> Outcome
      def watching
        usual = @settings_file
        Dir.mktmpdir("rubylab") do |folder|
          record = File.join(folder, "record")
          @settings_file = write_settings(folder, record)
          @watch = [record, AccessTimes.new(@side.folders)]
          yield
        end
      ensure
        @settings_file = usual
        @watch = nil
      end

      #: () -> Footprint
      def footprint
        record, times = @watch || raise(ArgumentError, "no process is being watched")
        Footprint.new(record, times)
      end

      # The files that Ruby has compiled so far, which is quicker to find than all of the footprint.
      #: () -> Array[String]
      def loaded_code = @watch&.then { |record, _| Footprint.new(record).code }.to_a

      # For the libraries that a process has mapped, which Ruby does not see it read.
      #: (Array[String]) -> void
      def note_read(files)
        record, = @watch
        File.binwrite(record, files.map { |file| Marshal.dump([:read, file]) }.join, mode: "a") if record
      end

      #: () -> bool
      def watching? = !@watch.nil?

      # Before each process, which gets fresh copies of the SQLite databases that lie elsewhere.
      #: () -> void
      def refresh
        FileUtils.rm_rf(databases) if on?
      end

      private

      #: (Definition::Variant) -> String?
      def database_of(variant) = variant.env["DATABASE_URL"].to_s[DATABASE_IN_URL, 1]

      #: () -> String
      def databases = File.join(@side.scratch.folder, "sqlite")

      # psql and the mysql command have no guard in them, but take a setting from their environment.
      #: (env) -> env
      def for_client_programs(given)
        return {} if @own_database

        shared = @side.variant.shared_stores
        variables = {} #: env
        unless shared.include?("postgres")
          variables["PGOPTIONS"] = [*given["PGOPTIONS"], Worker::Guard::Postgres::READ_ONLY].join(" ")
        end
        variables["MYSQL_HOME"] = @side.scratch.place("guard") unless shared.include?("mysql")
        variables
      end

      #: (String, String?) -> String
      def write_settings(folder, record)
        scratch = @side.scratch
        settings = { record:, stores: on?, shared: @side.variant.shared_stores, own_database: @own_database,
                     own: on? ? [scratch.folder, scratch.temporary] : [], checkouts: @side.homes.folders,
                     writable: [Tree.resolve(Cache.root), *@side.shared_paths],
                     databases: on? ? databases : "" } #: Worker::guard_settings
        File.write(File.join(folder, "my.cnf"), "[mysql]\ninit-command=\"#{Worker::Guard::Mysql::READ_ONLY}\"\n")
        File.join(folder, "settings").tap { |path| File.binwrite(path, Marshal.dump(settings)) }
      end
    end
  end
end
